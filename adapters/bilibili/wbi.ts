import { hash } from "node:crypto";

const POSITIONS = [
  46, 47, 18, 2, 53, 8, 23, 32, 15, 50, 10, 31, 58, 3, 45, 35, 27, 43, 5, 49, 33, 9, 42, 19, 29, 28, 14, 39, 12, 38, 41,
  13,
];

/** The signing key is hidden in the names of two images, which are never downloaded. */
export function mixinKey(imgUrl: string, subUrl: string): string {
  const stems = [imgUrl, subUrl].map((url) => url.split("/").at(-1)?.split(".")[0]).join("");
  return POSITIONS.map((position) => stems[position]).join("");
}

/** The query with its time and signature. */
export function sign(query: Record<string, string>, key: string, seconds: number): string {
  const signed = Object.entries({ ...query, wts: String(seconds) })
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([name, value]) => `${encodeURIComponent(name)}=${encodeURIComponent(value.replace(/[!'()*]/g, ""))}`)
    .join("&");
  return `${signed}&w_rid=${hash("md5", signed + key)}`;
}
