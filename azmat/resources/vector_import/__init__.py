"""Files of word vectors, streamed into a store."""
