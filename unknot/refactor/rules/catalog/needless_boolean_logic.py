"""Part of this condition cannot change its result, or says things in a roundabout way. The shorter
form means the same.
"""

RUFF = (
    "SIM220",
    "SIM221",
    "SIM222",
    "SIM223",
    "SIM101",
    "PIE810",
    "SIM208",
    "SIM201",
    "E713",
    "E714",
)
