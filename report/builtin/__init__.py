"""The built-in plugins. They use only what `import report` offers to any plugin."""
