"""Players who write down what they see, and the checks of the promise against it. No I/O, clock or randomness."""
