import { Application, extensions } from "pixi.js";
import {
  type CubismInternalModel,
  Live2DModel,
  Live2DPlugin,
  MotionPriority,
} from "untitled-pixi-live2d-engine/cubism";
import { t, UserError } from "../../../src/base/text.js";
import { type Avatar, bindingWith, lookOf } from "../../../src/features/stage/avatar.js";
import type { Figure } from "./figure.js";
import { directMotions } from "./motions.js";

extensions.add(Live2DPlugin);

/** This module throws on import unless the Core has been loaded. */
export async function live2dFigure(avatar: Avatar, address: string): Promise<Figure> {
  const model = await Live2DModel.from(address, { autoFocus: false, autoHitTest: false });
  const inner = model.internalModel as CubismInternalModel;
  const { coreModel, motionManager } = inner;
  if (!coreModel.getModel().drawables.renderOrders)
    throw new UserError(
      t(
        "这个 Core 太新了，请使用 Cubism SDK for Web 5-r.4 或更早版本里的",
        "this Core is too new; use the one from Cubism SDK for Web 5-r.4 or earlier",
      ),
    );

  const app = new Application();
  await app.init({ resizeTo: window, preference: "webgl", backgroundAlpha: 0 });
  model.anchor.set(0.5, 1);
  app.stage.addChild(model);

  // biome-ignore lint/complexity/useLiteralKeys: it is protected, and the types offer no other way to an id's handle
  const lips = motionManager.lipSyncIds.map((id) => inner["getIdSafe"](id));
  const playFrom = directMotions(motionManager);
  let openness = 0;
  let worn: string | undefined;
  // After motions and expressions have set their parameters, so that neither holds the mouth.
  inner.on("beforeModelUpdate", () => {
    for (const id of lips) coreModel.setParameterValueById(id, openness);
  });

  return {
    element: app.canvas,
    draw(pose, mouth) {
      const { width, height } = app.screen;
      model.scale.set(Math.min(width / inner.width, height / inner.height));
      model.position.set(width / 2, height);
      openness = mouth;
      playFrom(lookOf(avatar, pose, "motion")?.motion);
      const expression = lookOf(avatar, pose, "expression")?.expression;
      if (expression === worn) return;
      worn = expression;
      const { expressionManager } = motionManager;
      if (expression) void model.expression(expression);
      else if (expressionManager) {
        expressionManager.resetExpression();
        // Or it would take the same expression, next time, for one that is still on.
        expressionManager.currentExpression = expressionManager.defaultExpression;
      }
    },
    gesture(word) {
      const { motion, index } = bindingWith(avatar.gestures, word, "motion") ?? {};
      if (motion) void model.motion(motion, index, MotionPriority.FORCE, { loop: false, resetExpression: false });
    },
  };
}
