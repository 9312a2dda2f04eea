// What the editor needs of the grammar, which only this folder imports.
export { DECLARATION_WORDS, Keyword } from "../../../grammar/tokens.js";
