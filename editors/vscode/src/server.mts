import { serve } from "../../../src/editor/lsp/server.js";

serve({});
