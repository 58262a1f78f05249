import { Command, type ErrorOptions, Help, InvalidArgumentError } from "commander";
import { t } from "../../../src/base/index.js";
import { local } from "../../home/language.js";
import { widthOf } from "./columns.js";

export const helpText = (zh: string, en: string): string => local(t(zh, en));

const HELP = helpText("显示命令的帮助", "display help for command");

/** The words that commander itself puts in a page of help. */
const LABELS = [
  t("用法：", "Usage:"),
  t("参数：", "Arguments:"),
  t("选项：", "Options:"),
  t("命令：", "Commands:"),
  t("可选值：", "choices: "),
  t("默认：", "default: "),
];

/** Commander's errors have only English, which names the word at fault, so in Chinese a heading goes above it. */
const HEADINGS: Record<string, string> = {
  "commander.unknownCommand": "没有这个命令",
  "commander.unknownOption": "没有这个选项",
  "commander.missingArgument": "缺少参数",
  "commander.optionMissingArgument": "选项缺少值",
  "commander.missingMandatoryOptionValue": "缺少必填的选项",
  "commander.excessArguments": "参数太多",
  "commander.invalidArgument": "参数的值不对",
};

function withLabels(text: string): string {
  return LABELS.reduce((done, label) => done.replace(label.en, local(label)), text);
}

/** A command whose help and errors are in the system's language. */
export class Program extends Command {
  constructor(name?: string) {
    super(name);
    this.helpOption("-h, --help", HELP);
  }

  override createCommand(name?: string): Command {
    return new Program(name);
  }

  override createHelp(): Help {
    return Object.assign(new Help(), {
      displayWidth: widthOf,
      subcommandDescription: (command: Command) => (command.name() === "help" ? HELP : command.description()),
      styleTitle: withLabels,
      styleDescriptionText: withLabels,
    });
  }

  override error(message: string, options?: ErrorOptions): never {
    const heading = HEADINGS[options?.code ?? ""] ?? "命令写得不对";
    return super.error(local(t(`${heading}：\n  ${message}`, message)), options);
  }
}

export function toNumber(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text))
    throw new InvalidArgumentError(
      local(t("请填写数字，与列表里显示的一样。", "Write a number, as the list shows it.")),
    );
  return Number(text);
}
