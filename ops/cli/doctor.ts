import { join } from "node:path";
import { editConfig } from "../../config/edit.js";
import { formEdits, showForm } from "../../config/forms.js";
import { type Config, loadConfig } from "../../config/load.js";
import { UserError } from "../../src/user-error.js";
import { type Home, homeFolder, openHome } from "../home.js";
import { confirm } from "./asking.js";
import { modelFix, napCatSteps } from "./printing.js";
import { bridgeStatus } from "./status.js";
import { costOf, planTrials, type Trial } from "./trials.js";

function report(isOk: boolean, part: string, text: string): void {
  console.log(`${isOk ? "ok  " : "FAIL"}  ${part.padEnd(7)} ${text}`);
  if (!isOk) process.exitCode = 1;
}

function note(part: string, text: string): void {
  console.log(`note  ${part.padEnd(7)} ${text}`);
}

/** A check that fails does not stop those after it. */
async function check<T>(part: string, run: () => Promise<T>): Promise<T | undefined> {
  try {
    return await run();
  } catch (error) {
    report(false, part, (error as Error).message);
    return undefined;
  }
}

export async function doctor({ yes = false }: { yes?: boolean } = {}): Promise<void> {
  const folder = homeFolder();
  const config = await check("config", async () => loadConfig(folder));
  if (!config) return;
  report(true, "config", join(folder, "config.yaml"));

  const home = await check("store", () => openHome(folder, config));
  if (home) report(true, "store", config.databaseUrl ? "PostgreSQL" : join(folder, "persona.db"));
  await checkQueue(config);
  if (home) {
    await check("model", () => checkModels(home, yes));
    noteUntried(config);
    await checkConnectors(home);
    await home.store.close();
  }
  console.log(["", ...napCatSteps(config)].join("\n"));
}

async function checkQueue({ redisUrl }: Config): Promise<void> {
  if (!redisUrl) return report(true, "redis", "not used; the queues run in the process");
  const problem = await (await import("../../workers/bullmq-queue.js")).checkRedis(redisUrl);
  report(problem === null, "redis", problem ?? "answers");
}

async function checkModels(home: Home, yes: boolean): Promise<void> {
  const trials = planTrials(home);
  if (trials.length === 0) throw new UserError(`No model is set. ${modelFix(home.config)}`);
  note("model", costOf(trials));
  for (const trial of trials) await check("model", () => checkModel(home, trial, yes));
}

async function checkModel({ folder }: Home, { label, paths, run }: Trial, yes: boolean): Promise<void> {
  const { failure, form } = await run();
  const outcome = failure ? `${failure.problem} ${failure.fix}` : "gave a valid answer";
  if (!form) return report(!failure, "model", `${label}: ${outcome}`);
  const finding = `${label}: refused the request as it is set. With ${showForm(form)}`;
  if (failure) return report(false, "model", `${finding}, it failed in another way. ${outcome}`);

  note("model", `${finding}, it ${outcome}.`);
  if (!yes && !(await confirm("Save that in config.yaml?")))
    return report(false, "model", `${label}: Nothing was saved. Run "doctor --yes", or set those keys yourself.`);
  editConfig(folder, () => paths.flatMap((path) => formEdits(path, form)));
  report(true, "model", `${label}: saved in config.yaml`);
}

function noteUntried({ senses, speech }: Config): void {
  const untried = Object.entries({
    "senses.vision": senses?.vision,
    "senses.transcription": senses?.transcription,
    speech,
  }).flatMap(([key, section]) => (section ? key : []));
  if (untried.length > 0) note("media", `Not tried: ${untried.join(", ")}.`);
}

async function checkConnectors(home: Home): Promise<void> {
  const { connectors, alerts } = await bridgeStatus(home);
  if (connectors.length === 0) report(false, "qq", "No connector is set. Add one to connectors in config.yaml.");
  for (const { id, state, account, problem, fix } of connectors) {
    if (state === "online") report(true, id, `online as ${account}`);
    else if (state === "stopped")
      report(false, id, 'Not running. Run "npm start", and this command in a second window.');
    else report(false, id, `${problem ?? "Not connected yet."} ${fix ?? "Try again in a moment."}`);
  }
  // These two kinds have been checked afresh above.
  for (const { problem, fix } of alerts.filter(({ cause }) => !/^model:none$|:offline$/.test(cause)))
    report(false, "alert", `${problem} ${fix}`);
}
