import { localTime, minuteOf } from "../../base/local-time.js";
import { inLanguage, t } from "../../base/text.js";
import { characterIn } from "../../chat/character.js";
import { isChat } from "../../chat/conversations.js";
import type { Item, View } from "../../hooks/view.js";
import { keyOf, linesOf } from "./days.js";
import type { Line } from "./lines.js";
import { inOneRow } from "./prompt.js";

const LABELS = {
  yesterday: t("你昨天：", "Your yesterday: "),
  earlier: t("你今天早些时候：", "Your day so far: "),
  now: t("你现在正在做：", "You are now doing: "),
  later: t("你今天的打算，还没发生：", "You plan for today, and have not yet done: "),
};

/** How long a day's last line goes on, having no next to end it. */
const LAST_LINE_MINUTES = 3 * 60;

/** A chat that changes only the voice, say, still has the same character. */
function hasUsualCharacter(view: View): boolean {
  const [here, usual] = [
    characterIn(view, isChat(view.conversation) ? view.conversation : null),
    characterIn(view, null),
  ];
  return (["id", "name", "instructions"] as const).every((key) => here[key] === usual[key]);
}

/** What a turn is shown of yesterday and today. */
export async function showDay(view: View): Promise<Item[]> {
  if (!view.settings.life.day || !hasUsualCharacter(view)) return [];
  const read = async (daysAgo: number): Promise<Line[]> =>
    linesOf((await view.rows("days", ["lines"], { where: keyOf(view, daysAgo), limit: 1 }))[0]);
  const [yesterday, today] = [await read(1), await read(0)];

  const { minute } = localTime(view.now, view.settings.persona.timezone);
  const minutesSince = ({ from }: Line): number => minute - (minuteOf(from) ?? 0);
  const later = today.filter((line) => minutesSince(line) < 0);
  const earlier = today.filter((line) => minutesSince(line) >= 0);
  const goesOn = (line: Line): boolean => later.length > 0 || minutesSince(line) < LAST_LINE_MINUTES;
  const now = earlier.slice(-1).some(goesOn) ? earlier.splice(-1) : [];

  const labels = inLanguage(LABELS, view.language);
  const parts = { yesterday, earlier, now, later };
  const rows = (["yesterday", "earlier", "now", "later"] as const)
    .filter((part) => parts[part].length > 0)
    .map((part) => labels[part] + inOneRow(parts[part]));
  // One item, so that a small budget cannot leave a part that misleads.
  return rows.length > 0 ? [{ line: rows.join("\n") }] : [];
}
