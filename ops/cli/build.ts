import { findBuild, pauseBuild, startBuild } from "../../src/portrait/builds.js";
import { estimateBuild } from "../../src/portrait/plan.js";
import { readBuild, readTotals } from "../../src/portrait/snapshot.js";
import { RAW } from "../../src/portrait/view.js";
import { UserError } from "../../src/user-error.js";
import { confirm } from "./asking.js";
import { costInWords, runJobs, withModel } from "./jobs.js";

export function build({ yes }: { yes?: boolean }): Promise<void> {
  return withModel(async (home, model, endpoint) => {
    const sight = { db: home.store.db, view: RAW };
    const estimate = await estimateBuild({ db: sight.db, settings: home.settings }, model.route("consolidation"));
    console.log(
      estimate.calls > 0 ? `The build needs ${costInWords(endpoint, estimate)}.` : "Nothing new needs a call.",
    );
    if (estimate.calls > 0 && !yes && !(await confirm("Build it?")))
      return console.log("Nothing was called. Add --yes to go ahead.");
    await runJobs(home, model, {
      kinds: ["build"],
      start: startBuild,
      isUnderWay: async (session) => (await findBuild(session, "unfinished"))?.problem === null,
      interrupt: (tx) => pauseBuild(tx, "You stopped it."),
    });
    const left = await findBuild(sight, "unfinished");
    if (left) throw new UserError(`The build is not finished. ${left.problem ?? ""} "model build" goes on from here.`);
    const { faces, volumes, roots } = await readTotals(sight);
    console.log(`Built. Faces: ${faces}, volumes: ${volumes}, roots: ${roots}.`);
    if (roots === 0)
      console.log('A root needs the persona\'s own or promoted memories from two days: see "memory promote".');
    const gaps = (await readBuild(sight)).degraded_stages;
    if (gaps.length > 0)
      throw new UserError(
        `Some batches got no usable answer (${gaps.join(", ")}). "model build" retries those that moderation did not refuse.`,
      );
  });
}
