import { createWebhook } from "../../../adapters/webhook/webhook.js";
import { both } from "../../../config/wording.js";
import { t } from "../../../src/base/index.js";
import { wakeExplicitly } from "../../../src/life/index.js";
import { setMuted, tellOwners } from "../../../src/outbox/index.js";
import { engineOf, inHome, isRunning } from "../../home/home.js";
import { print } from "../../home/language.js";

// A running bridge reads these from the store before each turn and each send, so they hold once they are written.

export function wake(): Promise<void> {
  return inHome(
    async (home) => {
      print(
        (await engineOf(home).run(wakeExplicitly)) ? t("已叫醒。", "Woken.") : t("它本来就醒着。", "Already awake."),
      );
    },
    { evenIfInvalid: true },
  );
}

export function mute(isMuted: boolean): Promise<void> {
  return inHome(
    async (home) => {
      await engineOf(home).run((tx) => setMuted(tx, isMuted));
      print(
        isMuted
          ? t(
              "已静音：角色不会主动给任何人发消息，回复照常。",
              "Muted: the persona writes first to nobody, and replies as usual.",
            )
          : t("已取消静音。", "Unmuted."),
      );
    },
    { evenIfInvalid: true },
  );
}

export function testAlerts(): Promise<void> {
  return inHome(async (home) => {
    const { alerts, owners, persona } = home.config;
    const text = "这是一条测试告警 / This is a test alert.";
    const failure = await (alerts.webhook &&
      createWebhook(alerts.webhook).post({ title: `persona-bridge: ${persona.name}`, text }));
    const told = isRunning(home.folder) ? await engineOf(home).run((tx) => tellOwners(tx, text)) : 0;
    print(
      both`${t("Webhook：", "Webhook: ")}${alerts.webhook ? (failure ?? t("已发送。", "sent.")) : t("没有设置，账号掉线时就通知不到你。见 alerts.webhook。", "none is set, so a logged-out account cannot reach you. See alerts.webhook.")}`,
    );
    const unreached =
      owners.length === 0
        ? t("没有设置。见 owners。", "none is set. See owners.")
        : t("没有通知到，因为没有账号在线。", "not reached, as no account is online.");
    print(
      t(
        `主人：${told > 0 ? `${told} 条已放进发件箱。` : unreached.zh}`,
        `Owners: ${told > 0 ? `${told} in the outbox.` : unreached}`,
      ),
    );
    if (failure || (!alerts.webhook && told === 0)) process.exitCode = 1;
  });
}
