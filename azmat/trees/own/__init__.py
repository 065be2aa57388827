"""The user's own parses: CoNLL-U, Penn trees and ModelBlocks GCG trees."""
