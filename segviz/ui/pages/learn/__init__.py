"""The Learn page: lessons, the sketchpad and the guide. The address bar holds what is shown."""
