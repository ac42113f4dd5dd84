"""What the name of a column or key means. Nested names are joined by slashes, as in `people/nose/x`."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from gait_sdk.poses.skeletons import COCO_JOINTS

X, Y, Z, CONFIDENCE = range(4)
PICTURE_SUFFIX = re.compile(r"\.(jpe?g|png|bmp|webp|tiff?)$", re.IGNORECASE)
VIDEO_SUFFIX = re.compile(r"\.(mp4|avi|mov|mkv|webm|m4v|mpe?g|wmv)$", re.IGNORECASE)

_WORD = re.compile(r"(?<![0-9])[23][dD](?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\x00-\x7f]+")
_AXIS = re.compile(
    r"(x|y|z)s?|c|p|s|v|vis|visib(le|ility)|(conf|confidence|likelihood|prob|probability|score)s?|acc\w*"
)
_PARTS = "eye|ear|shoulder|elbow|wrist|hip|knee|ankle"
_JOINT = re.compile(rf"\b(?:(left|right|l|r) ?({_PARTS})|({_PARTS}) ?(left|right|l|r)|nose)\b")
_COCO = {joint[0] + joint.partition("_")[2]: joint for joint in COCO_JOINTS}
_OWNER = re.compile(r"\b(?:person|individual|player|track|id|p) ([0-9]+)\b")

POSE = re.compile(r"\b((key ?)?points?|kpt?s?|landmarks?|lms?|joints?|poses?|skeletons?|body\w*|coord\w*|xyn?)\b")
PEOPLE = re.compile(r"\b(people|persons?|humans|instances|bodies)$")
# Points that are not the body's, and the lists that describe a skeleton.
OTHER = re.compile(r"\b(hands?|face|b?box(es)?|bounding|angles?|velocity|colou?rs?|links?|edges|connections|pairs)\b")
IN_SPACE, PIXELS = re.compile(r"\b(world|3d)\b"), re.compile(r"\b(px|pixels?)\b")

# Matched against a name in lower case without its separators. Within a role, earlier patterns are preferred.
_ID = "(id|idx|index|number|num|no|nr)"
_POINT, _WHOSE = "joint|landmark|keypoint|kpt?|lm|part|point", "video|source|src|orig(inal)?|current"
_UNIT, _SCALE = "s|sec|second|ms|msec|millisecond|us|ns", "unix|epoch|utc|iso|local|relative|elapsed"
_TIME = f"(frame|captured?|{_WHOSE}|{_SCALE})?(time|timestamp|datetime|t|p?ts)({_SCALE})?(in)?(|{_UNIT})"
_VIDEO = "video|vid|clip|sequence|seq|walk|trial|take|recording|session"
_ROLES = {
    "frame": ("framename", f"(frame|frm){_ID}?", f"(image|img){_ID}", f"framecount(er)?|({_WHOSE})frame{_ID}?"),
    "picture": ("(image|img)(name|path|file)?", "framepath|file(name|path)?|path"),
    "time": (_TIME, f"(elapsed|epoch)({_UNIT})?|(milli)?second|m?sec"),
    "index": ("|index|unnamed0",),
    "person": (f"track(er|ing)?{_ID}?", f"(person|individual){_ID}?|(human|pose|object|player){_ID}", "id|idx"),
    "video": (f"({_VIDEO}|subject|participant|camera|view)(id|name|path|file|filename)?",),
    "joint": (f"({_POINT}|bodypart|marker)(name|type)?|name", f"({_POINT}){_ID}", "label|type"),
    "joints": (f"({_POINT})(name|id2name)",),
    "fps": ("(video|source|original|r)?(fps|framerate|framespersec(ond)?)", "sampl(e|ing)rate(hz)?"),
    "width": ("(image|img|frame|video)?width|(image|img)w",),
    "height": ("(image|img|frame|video)?height|(image|img)h",),
    "version": ("version",),
}
_PATTERNS = [(role, rank, re.compile(f"({each})s?")) for role in _ROLES for rank, each in enumerate(_ROLES[role])]
_TICKS = {"s": 1.0, "sec": 1.0, "second": 1.0, "ms": 1e-3, "msec": 1e-3, "millisecond": 1e-3, "us": 1e-6, "ns": 1e-9}


class Value(NamedTuple):
    """`person1_LKnee_x_px` is the x of person 1's left knee, in the group of columns that say px."""

    owner: str
    group: str
    joint: str  # a COCO name, a number, or ""
    axis: int | None


@lru_cache(1 << 15)
def words(name: str) -> str:
    """LShoulder_X → "l shoulder x"."""
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", name[-300:]))).lower()


@lru_cache(1 << 15)
def value_of(name: str) -> Value:
    parts, axis = words(name).split(), None
    nearby = words("/".join(name.split("/")[-2:])).split()
    for place in reversed(range(len(parts) - len(nearby), len(parts))):
        if (match := _AXIS.fullmatch(parts[place])) and not {"with", "xy"} & set(nearby):  # keypoints_with_scores
            axis, parts[place] = "xyz".index(match[1]) if match[1] else CONFIDENCE, ""
            break
    text, whose = " ".join(filter(None, parts)), ""
    if (owner := _OWNER.search(text)) and (_JOINT.search(text) or len(re.findall(r"\b[0-9]+\b", text)) > 1):
        text, whose = text.replace(owner[0], "", 1), owner[1]
    if joint := _JOINT.search(text):
        key = ((joint[1] or joint[4] or "n")[0]) + (joint[2] or joint[3] or "")
        return Value(whose, " ".join(re.sub(r"\b[0-9]+\b", "", text.replace(joint[0], "")).split()), _COCO[key], axis)
    if number := re.fullmatch(r"(.*)\b([0-9]{1,4})\b(.*)", text):
        return Value(whose, " ".join((number[1] + number[3]).split()), str(int(number[2])), axis)
    return Value(whose, text, "", axis)


@lru_cache(1 << 15)
def roles_of(name: str) -> dict[str, int]:
    """Each role that the name can have, with its rank. A joint's own `id` or `name` has none."""
    if re.fullmatch("#[0-9]+ [a-z]+", name):
        return {name: 0}
    if OTHER.search(words(name)) or value_of(name.rpartition("/")[0]).joint:
        return {}
    parts = [words(part).replace(" ", "") for part in name.split("/")]
    for key in ("".join(parts[-2:]), parts[-1]):
        if roles := {role: rank for role, rank, pattern in reversed(_PATTERNS) if pattern.fullmatch(key)}:
            return roles
    return {}


def seconds_per_tick(name: str) -> float | None:
    """The unit that a time column's name states."""
    last = words(name).rpartition(" ")[2]
    return _TICKS.get(last) or _TICKS.get(last.removesuffix("s"))
