"""Works out each column's type from all of its values, and converts them."""
