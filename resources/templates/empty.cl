// Write a kernel here, and then add a step that launches it (Ctrl+T).
