import { randomInt } from "node:crypto";

/** @type {import("persona-bridge").Plugin} */
export default {
  name: "dice",
  commands: [
    {
      name: "roll",
      aliases: ["骰子"],
      help: "/roll 2d6 掷骰子",
      run({ argument }) {
        const dice = /^([1-9]|1\d|20)?d([1-9]\d{0,2})$/i.exec(argument || "d6");
        if (!dice) return "用法：/roll 2d6（最多 20 个骰子，999 面）";
        const rolls = Array.from({ length: Number(dice[1] ?? 1) }, () => randomInt(Number(dice[2])) + 1);
        const total = rolls.reduce((sum, roll) => sum + roll);
        return { text: rolls.length > 1 ? `${rolls.join(" + ")} = ${total}` : `${total}`, mention: true };
      },
    },
  ],
};
