"""The shared words: episode, chunk, mention, vocabulary, dates, settings. All of it is pure."""
