import { t, UserError } from "../../../src/base/text.js";
import { type Avatar, bindingWith, type Move, type Pose } from "../../../src/features/stage/avatar.js";
import { type Figure, plainFigure } from "./figure.js";

const MOVES: Record<Move, PropertyIndexedKeyframes> = {
  nod: { transform: ["none", "translateY(3%)", "none", "translateY(3%)", "none"] },
  shake: { transform: ["none", "translateX(-2%)", "translateX(2%)", "translateX(-2%)", "none"] },
  bounce: { transform: ["none", "translateY(-6%)", "none", "translateY(-3%)", "none"] },
  tilt: { transform: ["none", "rotate(8deg)", "rotate(8deg)", "none"] },
};

/** Every avatar's figure, of which one at a time is in the frame. */
export class Troupe {
  readonly #frame: HTMLElement;
  readonly #avatars: Record<string, Avatar>;
  readonly #figures: Map<string, Figure>;

  constructor(frame: HTMLElement, avatars: Record<string, Avatar>) {
    this.#frame = frame;
    this.#avatars = avatars;
    this.#figures = new Map(Object.entries(avatars).map(([id, avatar]) => [id, plainFigure(avatar)]));
  }

  /** Fetches the Core and the renderer, if any avatar has a model. Its plain figure stands in until then. */
  async loadModels(core: string): Promise<void> {
    const modelled = Object.entries(this.#avatars).flatMap(([id, avatar]) =>
      avatar.model ? { id, avatar, model: avatar.model } : [],
    );
    if (modelled.length === 0) return;
    await new Promise((onload, reject) => {
      const onerror = (): void => reject(new UserError(t("取不到 stage.core", "stage.core could not be fetched")));
      document.head.append(Object.assign(document.createElement("script"), { src: core, onload, onerror }));
    });
    if (!("Live2DCubismCore" in window))
      throw new UserError(t("stage.core 不是 live2dcubismcore.min.js", "stage.core is not live2dcubismcore.min.js"));
    const { live2dFigure } = await import("./live2d.js");
    for (const { id, avatar, model } of modelled) this.#figures.set(id, await live2dFigure(avatar, model));
  }

  draw(id: string, pose: Pose, mouth: number): void {
    const figure = this.#figures.get(id);
    if (figure && this.#frame.firstChild !== figure.element) this.#frame.replaceChildren(figure.element);
    figure?.draw(pose, mouth);
  }

  gesture(id: string, word: string): void {
    const move = bindingWith(this.#avatars[id]?.gestures ?? {}, word, "move")?.move;
    if (move) this.#frame.animate(MOVES[move], { duration: 900, easing: "ease-in-out" });
    this.#figures.get(id)?.gesture?.(word);
  }
}
