import { realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { t, UserError } from "../src/base/index.js";
import { definitionsNamed, readDefinition } from "./character-files.js";
import { Draft, type Key, type Value } from "./draft.js";
import { fieldsTo } from "./fields.js";
import { type Parsed, parseSource, readSource } from "./load.js";
import { THINKING_SWITCHES } from "./model.js";
import { ConfigError, type Problem, showProblems } from "./problem.js";
import { strayedSecrets } from "./secrets.js";
import { valueAt } from "./stamp.js";
import { MAX_FILE_KIB } from "./text.js";
import { joined } from "./wording.js";

/** A key, and its new value. Without one, the key is removed. */
export type Edit = [path: Key[], value?: Value];

/** What the loader would say of an edit. The lines are left out, being those of a text that nobody will see. */
export class InvalidEdit extends UserError {
  constructor(readonly problems: readonly Problem[]) {
    super(joined([NOT_SAVED, ...showProblems(problems.map(({ path, message }) => ({ path, message })))], "\n"));
  }
}

export const NOT_SAVED = t("没有保存。", "Nothing was saved.");
const STRAYED = t(
  "已保存的密钥不会发往新的地址，请重新填写或清除它，或给它单独的地址",
  "a stored key is never sent to a new address; type it again, clear it, or give it an address of its own",
);
const STRAYED_IN_FILE = t(
  "可能含有密钥，不会发往新的地址，请到 config.yaml 里改地址",
  "may hold a key, which is never sent to a new address; change the address in config.yaml",
);
const NO_CHARACTER = t(
  "没有这个角色，或者它的文件有错，请先导入或改正它",
  "there is no such character, or its file has a mistake; import or correct it first",
);

/** Beyond the forms' fields, Set-up gives a new connector its port, and a test of a model sets its thinking switch. */
const BY_SETUP = new RegExp(
  `^(connectors\\.\\d+\\.listen|model\\.(.+\\.)?extraBody\\.(${THINKING_SWITCHES.join("|")}))$`,
);

/** All that a program may change. Nothing here names a file, a command, a proxy or a platform's host. */
function isEditable(path: readonly Key[]): boolean {
  const isInList = typeof path.at(-1) === "number" && fieldsTo(path.slice(0, -1))?.at(-1)?.kind === "list";
  return isInList || fieldsTo(path)?.at(-1) !== undefined || BY_SETUP.test(path.join("."));
}

export function onlyInFile(path: readonly Key[]): UserError {
  const name = path.join(".");
  return new UserError(
    t(`${name} 只能直接在 config.yaml 里修改。`, `${name} can be changed only in config.yaml itself.`),
  );
}

/** The loader reads each definition that the config names, and would not start without one. */
function refuseLostCharacters(home: string, before: Parsed, after: Parsed): void {
  const known = definitionsNamed(before.config).map(({ id }) => id);
  for (const { path, id } of definitionsNamed(after.config)) {
    try {
      if (!known.includes(id)) readDefinition(home, id);
    } catch (error) {
      throw error instanceof ConfigError ? new InvalidEdit([{ path, message: NO_CHARACTER }]) : error;
    }
  }
}

/**
 * Changes `config.yaml` whole or not at all, and only to a text that the loader accepts. `plan` is shown the file as
 * it stands. A key that already has its value is not touched, so a `${NAME}` outlives a form that is saved as it was.
 */
export function editConfig(home: string, plan: (now: Parsed) => Edit[], env: NodeJS.ProcessEnv = process.env): void {
  const source = readSource(home, env);
  const now = parseSource(source);
  const draft = new Draft(source.text.replace(/\r\n?/g, "\n"));
  const edits = plan(now);
  for (const [path, value] of edits) {
    if (!isEditable(path)) throw onlyInFile(path);
    if (valueAt(now.written, path) === value) continue;
    if (value === undefined) draft.remove(path);
    else draft.set(path, value);
  }
  const text = source.text.includes("\r\n") ? String(draft).replaceAll("\n", "\r\n") : String(draft);
  if (Buffer.byteLength(text) > MAX_FILE_KIB * 1024)
    throw new UserError(
      t(`config.yaml 会超过 ${MAX_FILE_KIB} KiB。`, `config.yaml would be over ${MAX_FILE_KIB} KiB.`),
    );
  try {
    const next = parseSource({ ...source, text });
    refuseLostCharacters(home, now, next);
    const strayed = strayedSecrets(now.written, next.written, edits);
    if (strayed.length > 0)
      throw new InvalidEdit(strayed.map((path) => ({ path, message: isEditable(path) ? STRAYED : STRAYED_IN_FILE })));
  } catch (error) {
    throw error instanceof ConfigError ? new InvalidEdit(error.problems) : error;
  }
  replaceFile(realpathSync(source.file), text);
}

function replaceFile(file: string, text: string): void {
  const part = `${file}.${process.pid}.part`;
  try {
    writeFileSync(part, text, { mode: 0o600, flush: true });
    renameSync(part, file);
  } catch (error) {
    rmSync(part, { force: true });
    const { code } = error as NodeJS.ErrnoException;
    throw new UserError(
      t(
        `config.yaml 无法写入（${code}）。请关掉占用它的程序，或检查所在文件夹的权限。`,
        `config.yaml cannot be written (${code}). Close what holds it, or check its folder's permissions.`,
      ),
    );
  }
}
