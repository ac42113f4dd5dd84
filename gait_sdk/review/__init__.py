"""A page on which a person can check the gallery's answers."""

from gait_sdk.review.page import Answer, write_review

__all__ = ["Answer", "write_review"]
