"""Works out how to read a file that no spec describes yet."""
