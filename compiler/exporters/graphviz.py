"""Text in Graphviz's language."""


def dot_text(text: str) -> str:
    """For the inside of quotes. Graphviz reads both backslash escapes and HTML entities in a label."""
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
