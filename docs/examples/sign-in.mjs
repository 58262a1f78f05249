/** @type {import("persona-bridge").Plugin} */
export default {
  name: "sign-in",
  commands: [
    {
      name: "签到",
      help: "/签到 每天一次",
      async run({ speakerStorage, now, timezone }) {
        const today = new Date(now).toLocaleDateString("sv", { timeZone: timezone });
        const { day, total = 0 } = (await speakerStorage.get("record")) ?? {};
        if (day === today) return { text: "今天已经签过到了", mention: true };
        speakerStorage.set("record", { day: today, total: total + 1 });
        return { text: `签到成功，累计 ${total + 1} 天`, mention: true };
      },
    },
  ],
  tools: [
    {
      name: "days",
      description: "{}: on how many days those whom you are answering have signed in here",
      async run({ speakers, storage }) {
        const lines = [];
        for (const { id } of speakers) lines.push(`${id}: ${(await storage.get(`${id}/record`))?.total ?? 0}`);
        return lines.join("\n");
      },
    },
  ],
};
