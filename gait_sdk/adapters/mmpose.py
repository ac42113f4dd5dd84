"""MMPose 1.x: `MMPoseInferencer`, `inference_topdown` and `inference_bottomup`."""

from typing import Any

from gait_sdk.adapters.frame import PoseFrame, make_frame, wrong_type
from gait_sdk.errors import InputError
from gait_sdk.poses.arrays import as_numbers
from gait_sdk.poses.skeletons import is_phantom


def from_mmpose(result: Any) -> PoseFrame:
    """One frame: what the inferencer yields, its list of people, a `PoseDataSample`, or a list of those.

    The figure that MMPose draws when it finds no one is left out.
    """
    if isinstance(result, dict) and "predictions" in result:
        if len(result["predictions"]) != 1:
            raise InputError(f"these MMPose results hold {len(result['predictions'])} frames: pass one at a time")
        result = result["predictions"][0]
    points, scores, ids, boxes = [], [], [], []
    for item in result if isinstance(result, list | tuple) else [result]:
        if isinstance(item, dict) and {"keypoints", "keypoint_scores"} <= item.keys():
            points.append(item["keypoints"])
            scores.append(item["keypoint_scores"])
            ids.append(item.get("track_id", -1))
            boxes.append(item.get("bbox"))
        elif hasattr(item, "pred_instances"):
            points.extend(getattr(item.pred_instances, "keypoints", []))
            scores.extend(getattr(item.pred_instances, "keypoint_scores", []))
            boxes.extend(getattr(item.pred_instances, "bboxes", []))
            people = len(points) - len(ids)
            # MMPose's trackers put the id on a sample of one person.
            ids.extend([getattr(item, "track_id", -1) if people == 1 else -1] * people)
        elif not hasattr(item, "metainfo"):  # merging no samples gives one without predictions
            raise wrong_type("an MMPose result or PoseDataSample", item)
    frame = make_frame(points, scores, ids if any(track_id != -1 for track_id in ids) else None)
    if len(points) == len(boxes) == 1 and boxes[0] is not None and (box := as_numbers(boxes[0])).size == 4:
        return make_frame([]) if is_phantom(frame.keypoints[..., 2], box.reshape(1, 4))[0] else frame
    return frame
