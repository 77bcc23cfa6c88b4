"""The pages that people read. Each is built once, as blocks, and rendered as HTML or Markdown."""
