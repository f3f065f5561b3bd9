"""The part of the flow that runs inside LibreLane's own Python. It imports nothing else of ours."""
