"""A GGUF model through llama.cpp. `model` is the show's side; the rest runs in the child process."""
