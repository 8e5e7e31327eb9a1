"""Is one model better than another, and does that survive other choices?"""
