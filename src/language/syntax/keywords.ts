// The words of the grammar, for the code outside this folder, which does not import the grammar itself.
export { EVENT_WORDS } from "../../../grammar/declaration-rules.js";
export { DECLARATION_WORDS, Keyword } from "../../../grammar/tokens.js";
