import { Color } from "three";

/** The colours of the theme that `host` has now. Make another when the theme changes. */
export function paletteOf(host: HTMLElement): (css: string) => Color {
  const known = new Map<string, Color>();
  return (css) => {
    const colour = known.get(css) ?? resolve(host, css);
    known.set(css, colour);
    return colour;
  };
}

/** three.js reads only plain colours, so the browser works out the variables and a canvas the mixing. */
function resolve(host: HTMLElement, css: string): Color {
  host.style.caretColor = css;
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  pen.fillStyle = getComputedStyle(host).caretColor;
  pen.fillRect(0, 0, 1, 1);
  return new Color(`rgb(${pen.getImageData(0, 0, 1, 1).data.slice(0, 3).join()})`);
}
