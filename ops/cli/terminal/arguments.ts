import { InvalidArgumentError } from "commander";
import { t } from "../../../src/base/index.js";
import { local } from "../../home/language.js";

export function toNumber(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text))
    throw new InvalidArgumentError(
      local(t("请填写数字，与列表里显示的一样。", "Write a number, as the list shows it.")),
    );
  return Number(text);
}
