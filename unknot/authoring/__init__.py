"""An instructor's tools: starting, recording and checking an assignment."""
