import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readdirSync, readFileSync } from "node:fs";
import { Command } from "commander";
import { expect, it, vi } from "vitest";
import { z } from "zod";
import { configSchema } from "../../config/schema.js";
import { built } from "../../ops/home/built.js";
import { FileList } from "../../ops/stage/files.js";
import { createStageServer } from "../../ops/stage/server.js";
import { consoleOf } from "../support/console.js";
import { LIBRARY_ENTRY, surfaceTypes } from "../support/surface-types.js";
import { startWorld } from "../support/world.js";

/** From the source, since types leave nothing to inspect at run time. */
async function exported() {
  const { PersonaRuntime } = await import(LIBRARY_ENTRY);
  const index = readFileSync(LIBRARY_ENTRY, "utf8");
  const names = [...index.matchAll(/^export (type )?\{([^}]+)\}/gm)].flatMap(([, type = "", list]) =>
    list.match(/\w+/g).map((name) => type + name),
  );
  return [...names, ...Object.getOwnPropertyNames(PersonaRuntime.prototype).map((name) => `PersonaRuntime#${name}`)];
}

function commandLines(command, parents = []) {
  const path = [...parents, command.name()];
  const choices = ({ argChoices }) => (argChoices ? ` (${argChoices.join("|")})` : "");
  const operands = command.registeredArguments.map((operand) => {
    const name = operand.name() + (operand.variadic ? "..." : "");
    return (operand.required ? `<${name}>` : `[${name}]`) + choices(operand);
  });
  return [
    [...path, ...operands].join(" "),
    ...command.options.map((option) => [...path, option.flags + choices(option)].join(" ")),
    ...command.commands.flatMap((child) => commandLines(child, path)),
  ];
}

async function commands() {
  const parse = vi.spyOn(Command.prototype, "parseAsync").mockReturnThis();
  await import("../../ops/cli/main.js");
  return commandLines(parse.mock.contexts[0]);
}

/** `[]` is an entry of a list, `*` a name of the operator's, and `(…)` the entry's `type`. */
function configKeys(outline, path = "") {
  if (typeof outline !== "object") return [];
  const { properties = {}, additionalProperties, items, anyOf = [], oneOf = [], allOf = [] } = outline;
  const owner = properties.type?.const ? `${path}(${properties.type.const})` : path;
  return [
    ...Object.entries(properties).flatMap(([key, value]) => {
      const child = owner ? `${owner}.${key}` : key;
      return [child, ...configKeys(value, child)];
    }),
    ...configKeys(additionalProperties, `${path}.*`),
    ...configKeys(items, `${path}[]`),
    ...[...anyOf, ...oneOf, ...allOf].flatMap((each) => configKeys(each, path)),
  ];
}

/** Without a page's built files, whose names change with their content, or the routes that serve only the page. */
async function routesOf(page, create) {
  const routes = [];
  const watch = ({ fastify }) => fastify.addHook("onRoute", (route) => void routes.push(route));
  subscribe("fastify.initialization", watch);
  await create();
  unsubscribe("fastify.initialization", watch);
  const files = readdirSync(built("ops", page, "public"));
  return routes
    .filter(
      ({ method, url }) => method !== "HEAD" && !url.startsWith("/api/page/") && !files.includes(url.split("/").at(-1)),
    )
    .map(({ method, url }) => `${method} ${url}`);
}

// A line that goes or changes breaks someone's script or config. `-u` accepts a change that is meant.
it("the public surface is as promised", async () => {
  const world = await startWorld();
  const sections = {
    Exports: await exported(),
    Commands: await commands(),
    "Config keys": configKeys(z.toJSONSchema(configSchema, { io: "input", unrepresentable: "any" })),
    "Console routes": await routesOf("console", () => consoleOf(world)),
    "Stage routes": await routesOf("stage", () => createStageServer({}, { files: new FileList() })),
  };
  const text = Object.entries(sections).map(([title, lines]) => [`# ${title}`, ...new Set(lines.sort())].join("\n"));
  await expect(`${text.join("\n\n")}\n`).toMatchFileSnapshot("../fixtures/surface.txt");
});

it("the library's types and the console's responses are as promised", async () => {
  const { library, responses } = surfaceTypes();
  await expect.soft(`${library.join("\n")}\n`).toMatchFileSnapshot("../fixtures/surface-library.txt");
  await expect.soft(`${responses.join("\n")}\n`).toMatchFileSnapshot("../fixtures/surface-console.txt");
});
