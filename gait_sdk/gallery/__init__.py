"""Who is enrolled, and who a new walk belongs to."""

from gait_sdk.gallery.gallery import Gallery
from gait_sdk.gallery.intake import UnusableWalk, Walk
from gait_sdk.gallery.results import EnrolledWalk, Identification, Person, Verification

__all__ = ["EnrolledWalk", "Gallery", "Identification", "Person", "UnusableWalk", "Verification", "Walk"]
