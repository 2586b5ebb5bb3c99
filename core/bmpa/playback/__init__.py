"""Run the lanes, and turn their runs into frames for the window, without Qt.

A request passes through these modules, and a frame comes back the same way:

    scheduler     the thread that receives requests and publishes frames
    dispatcher    decides where the playhead goes, who works next, and when a frame is due
    lane_pool     the lanes that a request calls for
    lane_worker   one lane, as the dispatcher sees it
    lane_host     the thread, or for a user's rule the child process, that a lane runs in
    lane_runner   the jobs themselves: learn, look ahead, draw, answer a question

`frames` and `questions` define what goes in and out. The other modules draw.
"""
