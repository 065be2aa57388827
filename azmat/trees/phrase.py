"""Project a binarized Penn-style tree from dependencies, by the rules in rules/phrase.txt."""

from azmat.trees.analysis import Analysis
from azmat.trees.attachment import attach
from azmat.trees.heads import headed_tree
from azmat.trees.rulebook import PHRASE_RULES
from azmat.trees.tree import Tree

# The phrase that a word of each tag projects, by the tag's first two letters. Otherwise NP.
PROJECTIONS = {"VB": "VP", "MD": "VP", "JJ": "ADJP", "RB": "ADVP", "IN": "PP", "TO": "PP"}


def phrase_tree(analysis: Analysis) -> Tree:
    rules = PHRASE_RULES.for_words(analysis.heads, analysis.profiles)
    children, arcs = attach(analysis, rules)
    tags = analysis.dependencies.tags
    categories = list(tags)
    so_far = [PROJECTIONS.get(tag[:2], "NP") for tag in tags]
    for head, word in arcs:
        label = rules[word].result[0]
        if label != "=":
            so_far[head] = label
        categories.append(so_far[head])
    return headed_tree(analysis, children, categories, arcs)
