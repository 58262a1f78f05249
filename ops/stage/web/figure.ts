import { type Avatar, lookOf, type Pose } from "../../../src/features/stage/avatar.js";

/** One avatar, drawn. */
export interface Figure {
  element: Element;
  /** Called for every frame. `mouth` is from 0 to 1. */
  draw(pose: Pose, mouth: number): void;
  gesture?(word: string): void;
}

export function isOpen(mouth: number): boolean {
  return mouth > 0.3;
}

/** The avatar's pictures, or the built-in face if it has none. */
export function plainFigure(avatar: Avatar): Figure {
  return avatar.states.idle?.image ? pictures(avatar) : face(avatar);
}

function pictures(avatar: Avatar): Figure {
  const element = document.createElement("div");
  // All are loaded at once, so that a change of picture never flickers.
  const images = Object.values(avatar.states)
    .concat(Object.values(avatar.emotions))
    .flatMap((binding) => [binding?.image ?? [], binding?.open ?? []].flat())
    .map((src) => ({ src, image: Object.assign(new Image(), { src, alt: "", hidden: true }) }));
  element.append(...images.map(({ image }) => image));
  return {
    element,
    draw(pose, mouth) {
      const look = lookOf(avatar, pose, "image");
      const shown = (isOpen(mouth) && look?.open) || look?.image;
      for (const { src, image } of images) image.hidden = src !== shown;
    },
  };
}

function face(avatar: Avatar): Figure {
  const element = document.createElement("div");
  element.append((document.getElementById("face") as HTMLTemplateElement).content.cloneNode(true));
  return {
    element,
    draw(pose, mouth) {
      element.dataset.expression = lookOf(avatar, pose, "expression")?.expression ?? "";
      element.style.setProperty("--mouth", mouth.toFixed(2));
    },
  };
}
