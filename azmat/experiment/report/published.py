"""Figures printed by Jaffe, Jin, King and van Schijndel (2015), and the task's official ones."""

# The paper's Table 1. Only SUGA was submitted, so only SUGA has a test figure.
TABLE_1 = {
    "SUGA": {"unknown": 0.5370, "known": 0.6118, "test": 0.4512},
    "UGA": {"unknown": 0.4620, "known": 0.5493},
    "SUA": {"unknown": 0.5547, "known": 0.6233},
    "SGA": {"unknown": 0.5650, "known": 0.6299},
    "SUG": {"unknown": 0.5897, "known": 0.6566},
}

# The paper's Table 2: each domain in this order, then their mean and their weighted mean.
DOMAINS = ("belief", "answers-forums", "headlines", "images", "answers-students")
TABLE_2 = {
    "leaf": (0.5435, 0.4871, 0.6583, 0.6276, 0.6399, 0.5913, 0.6103),
    "comp": (0.4966, 0.4114, 0.6389, 0.5587, 0.5454, 0.5302, 0.5493),
    "cross": (0.4338, 0.4535, 0.5826, 0.5369, 0.5222, 0.5058, 0.5213),
    "SUGA": (0.3587, 0.2933, 0.5264, 0.5145, 0.4293, 0.4244, 0.4491),
}

# The token-cosine run in the official ranking.
BASELINE = "Baseline-tokencos"

TRAINING_DOMAINS = ("MSRpar", "MSRvid", "headlines", "images")
