import { z } from "zod";
import { t, UserError } from "../../../src/base/index.js";
import { cancelReminder, listReminders, nameOf } from "../../../src/features/reminders/index.js";
import { action, PAGE_SIZE, pageOf, read, whole } from "../route.js";

export const remindersApi = {
  "reminders/list": read(
    z.object({ conversation: z.string().max(500).optional(), cursor: whole.default(0) }),
    async ({ home }, { conversation, cursor }) => {
      const reminders = await listReminders(home.store, { conversation, offset: cursor, limit: PAGE_SIZE + 1 });
      const rows = reminders.map(({ id, conversation, title, speaker, text, at, every, state }) => {
        return { id, conversation, title, speaker, text, at, every: every && nameOf(every), state };
      });
      return pageOf(rows, () => cursor + PAGE_SIZE);
    },
  ),

  "reminders/cancel": action(z.object({ id: whole }), async ({ engine }, { id }) => {
    if (!(await engine.run((tx) => cancelReminder(tx, id))))
      throw new UserError(t(`提醒 t${id} 已经发出或取消了。`, `Reminder t${id} has already been sent or cancelled.`));
  }),
};
