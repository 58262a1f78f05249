import { existsSync, realpathSync, rmSync, statSync } from "node:fs";
import { dirname, extname, join, sep } from "node:path";
import { z } from "zod";
import { MAX_FILE_MIB } from "../../../adapters/documents/limits.js";
import { both } from "../../../config/wording.js";
import { t, UserError } from "../../../src/base/index.js";
import { ALL, listDocuments, shelfOf } from "../../../src/features/knowledge/index.js";
import { activeAlerts } from "../../../src/store/index.js";
import { writeWhole } from "../../home/write-whole.js";
import { faultOf, MAX_FILES, type Problem } from "../../parts/knowledge/faults.js";
import { CAUSE } from "../../parts/knowledge/folder.js";
import { FORMATS, isPossible, type Listing, listFolder, shelfOfPath } from "../../parts/knowledge/listing.js";
import type { Context } from "../context.js";
import { action, nothing, PAGE_SIZE, pageOf, read, whole } from "../route.js";
import { fileContent, fileName, upload } from "../upload.js";

/** Without a conversation, the documents of every chat. */
const ofShelf = z.object({ conversation: z.string().max(200).optional() });

function folderOf({ home }: Context): string {
  return join(home.folder, "knowledge");
}

function shelfFor(context: Context, conversation: string | undefined): string {
  if (conversation === undefined) return ALL;
  const shelf = shelfOf(conversation);
  if (shelf !== ALL && isPossible(shelf, context.config().connectors)) return shelf;
  throw new UserError(
    t("这个对话不属于现有的任何连接，不能有文档。", "This chat belongs to no connection, so it can have no documents."),
  );
}

function listingOf(context: Context): Promise<Listing> {
  return listFolder(folderOf(context), context.config().connectors);
}

/** Each has a `stamp` if it can be read, and else a `problem`. */
async function entriesOn(
  context: Context,
  conversation: string | undefined,
): Promise<{ path: string; stamp?: string; problem?: Problem }[]> {
  const shelf = shelfFor(context, conversation);
  const { files, problems } = await listingOf(context);
  return [...problems.map(([path, problem]) => ({ path, problem })), ...files].filter(
    ({ path }) => shelfOfPath(path) === shelf,
  );
}

function refuse(path: string, reason: Problem["reason"]): never {
  const { problem, fix } = faultOf(path, { reason });
  throw new UserError(both`${problem} ${fix}`);
}

export const documentsApi = {
  "documents/limits": read(nothing, async () => ({ maxMib: MAX_FILE_MIB, extensions: Object.keys(FORMATS) })),
  /** One that has neither `passages` nor a `fault` has yet to be read. */
  "documents/list": read(ofShelf.extend({ cursor: whole.default(0) }), async (context, { conversation, cursor }) => {
    const { store } = context.home;
    const entries = (await entriesOn(context, conversation)).slice(cursor, cursor + PAGE_SIZE + 1);
    const [stored, alerts] = [await listDocuments(store), await activeAlerts(store, context.clock.now())];
    const rows = entries.map(({ path, stamp, problem }) => {
      const ready = stored.find((it) => it.path === path && it.stamp === stamp && it.state === "ready");
      const fault = problem ? faultOf(path, problem) : alerts.find(({ cause }) => cause === CAUSE + path);
      return {
        path,
        passages: ready?.passages ?? null,
        fault: fault && !ready ? { problem: fault.problem, fix: fault.fix } : null,
      };
    });
    return pageOf(rows, () => cursor + PAGE_SIZE);
  }),
  "documents/upload": upload(
    MAX_FILE_MIB,
    ofShelf.extend({ file: fileName, content: fileContent, isReplacing: z.boolean().default(false) }),
    async (context, { conversation, file, content, isReplacing }) => {
      const path = `${shelfFor(context, conversation)}/${file}`;
      const [target, extension] = [join(folderOf(context), path), extname(file).toLowerCase()];
      if (!FORMATS[extension]) refuse(path, extension === ".doc" ? "oldWord" : "type");
      if (!existsSync(target)) {
        if ((await listingOf(context)).files.length >= MAX_FILES) refuse(path, "files");
      } else if (!isReplacing)
        throw new UserError(
          t(
            `这里已经有 ${file}。请改名，或选择替换它。`,
            `${file} is here already. Rename yours, or choose to replace it.`,
          ),
        );
      writeWhole(target, content);
    },
  ),
  /** The path is only compared with those that the folder lists. */
  "documents/delete": action(
    ofShelf.extend({ path: z.string().max(2000) }),
    async (context, { conversation, path }) => {
      if (!(await entriesOn(context, conversation)).some((entry) => entry.path === path))
        throw new UserError(t("这里已经没有这个文档了。", "That document is no longer here."));
      const folder = folderOf(context);
      const target = join(folder, path);
      const shelf = join(realpathSync(folder), path.split("/")[0] ?? "");
      if (statSync(target).isDirectory() || !(realpathSync(dirname(target)) + sep).startsWith(shelf + sep))
        throw new UserError(
          t(
            "它是文件夹，或经由链接放在别处。请在那台电脑上删除。",
            "It is a folder, or lies elsewhere behind a link. Delete it on the machine itself.",
          ),
        );
      rmSync(target);
    },
  ),
};
