import { type MotionManager, MotionPriority } from "untitled-pixi-live2d-engine/cubism";

/**
 * Takes the choice of idle motions from the renderer, which loops its first for ever if the file says so. The function
 * returned is called for every frame, with the group that the pose asks for.
 */
export function directMotions(manager: MotionManager): (group: string | undefined) => void {
  const groups: { idle: string } = manager.groups;
  const usual = groups.idle;
  groups.idle = "(none)";
  return (group = usual) => {
    const { state } = manager;
    // A gesture that is loading or playing is left to finish.
    if (state.reservePriority > MotionPriority.IDLE) return;
    if (state.currentPriority === MotionPriority.IDLE && state.currentGroup !== group) manager.stopAllMotions();
    if (state.shouldRequestIdleMotion()) void manager.startRandomMotion(group, MotionPriority.IDLE, { loop: false });
  };
}
