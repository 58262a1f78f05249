import type { Generated } from "kysely";
import type { Request } from "../account/requests.js";
import type { AlertRow } from "../alerts/alerts.js";
import type { ConnectorRow, GapRow, NoteRow } from "../connector/connectors.js";
import type { Run } from "../consolidation/runs.js";
import type { FiguresRow } from "../figures/tally.js";
import type { AnnouncementRow } from "../host/announcements.js";
import type { OperationRow } from "../host/operations.js";
import type { Conversation } from "../inbox/conversations.js";
import type { Message } from "../inbox/messages.js";
import type { RecallRow } from "../inbox/recall.js";
import type { DiaryEntry } from "../inner/diary.js";
import type { Election } from "../inner/feelings.js";
import type { Life } from "../life/life.js";
import type { LogRow, MirrorRow, RecordRow, SourceRow } from "../memory/records.js";
import type { TombstoneRow } from "../memory/tombstones.js";
import type { SpendingRow } from "../model/budget.js";
import type { CallRow } from "../model/calls.js";
import type { PauseRow } from "../model/pauses.js";
import type { ActionRow } from "../operator/actions.js";
import type { Bubble } from "../outbox/bubbles.js";
import type { LinkCodeRow } from "../people/link-codes.js";
import type { NameRow } from "../people/names.js";
import type { LinkRow, SuggestionRow } from "../people/people.js";
import type { MailRow } from "../phases/mailbox.js";
import type { TaskRow } from "../phases/tasks.js";
import type { ToolRun } from "../tools/runs.js";
import type { ChargeRow } from "../turn/person-cap.js";
import type { PromptRow, SystemRow } from "../turn/prompts.js";
import type { Turn } from "../turn/turns.js";
import type { WorkRow } from "../work/rows.js";

/** SQLite has no booleans. */
export type Flag = 0 | 1;

type Numbered<Row> = Omit<Row, "id"> & { id: Generated<number> };

/** Every table, each described beside its queries. Times are epoch milliseconds. */
export interface Tables {
  meta: { key: "version" | "id"; value: string };
  work: WorkRow;
  alerts: AlertRow;
  connectors: ConnectorRow;
  connectorNotes: NoteRow;
  gaps: GapRow;
  conversations: Conversation;
  messages: Numbered<Message>;
  recalls: RecallRow;
  turns: Numbered<Turn>;
  turnCharges: ChargeRow;
  calls: Numbered<CallRow>;
  prompts: PromptRow;
  promptSystems: SystemRow;
  spending: SpendingRow;
  figures: FiguresRow;
  pauses: PauseRow;
  bubbles: Numbered<Bubble>;
  life: Life;
  toolRuns: Numbered<ToolRun>;
  requests: Numbered<Request>;
  mailbox: Numbered<MailRow>;
  tasks: Numbered<TaskRow>;
  diary: Numbered<DiaryEntry>;
  elections: Numbered<Election>;
  records: Numbered<RecordRow>;
  recordSources: SourceRow;
  memoryLog: Numbered<LogRow>;
  mirrors: MirrorRow;
  runs: Run;
  links: LinkRow;
  linkCodes: LinkCodeRow;
  linkSuggestions: SuggestionRow;
  names: NameRow;
  tombstones: TombstoneRow;
  announcements: Numbered<AnnouncementRow>;
  operations: OperationRow;
  actions: ActionRow;
}
