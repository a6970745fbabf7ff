"""A character: persona, intent, prompt, reply and skills."""
