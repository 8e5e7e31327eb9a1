"""The Compare page: is one model better than another, and does that hold?"""
