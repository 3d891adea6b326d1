"""From a user's files to rows of text or plain values, in whatever format they were saved."""
