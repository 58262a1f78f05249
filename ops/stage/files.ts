import { statSync } from "node:fs";
import { extname } from "node:path";
import { t, UserError } from "../../src/base/index.js";

export const PICTURE_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

export const TYPES = {
  image: PICTURE_TYPES,
  model: { ".png": "image/png", ".json": "application/json", ".moc3": "application/octet-stream" },
  script: { ".js": "text/javascript" },
} satisfies Record<string, Record<string, string>>;

export type Listed = { type: string } & ({ path: string } | { text: string });

/** The operator's files that the stage serves. Each gets a number, so no path reaches a page or comes from one. */
export class FileList {
  readonly byName = new Map<string, Listed>();

  /** Returns its address, relative to the page. `wantedBy` says where it was named, for the message. */
  add(path: string, types: Readonly<Record<string, string>>, wantedBy: string): string {
    const ending = extname(path).toLowerCase();
    const type = types[ending];
    const endings = Object.keys(types);
    if (!type)
      throw new UserError(
        t(
          `${wantedBy} 指定的 ${path} 必须以 ${endings.join(" 或 ")} 结尾。`,
          `${wantedBy} names ${path}, which must end in ${endings.join(" or ")}.`,
        ),
      );
    mustExist(path, wantedBy);
    return this.#list(ending, { type, path });
  }

  addJson(value: unknown): string {
    return this.#list(".json", { type: "application/json", text: JSON.stringify(value) });
  }

  #list(ending: string, file: Listed): string {
    const name = `file-${this.byName.size}${ending}`;
    this.byName.set(name, file);
    return name;
  }
}

export function mustExist(path: string, wantedBy: string): void {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw new UserError(
      t(
        `${wantedBy} 指定的 ${path} 不存在。请把文件放到那里，或改正文件名。`,
        `${wantedBy} names ${path}, which is missing. Put the file there, or correct the name.`,
      ),
    );
}
