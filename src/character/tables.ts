export type CharacterTables = object;
