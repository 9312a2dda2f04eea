-- Opens a report in Neovim, with the manual's lines as init.lua, and prints what the server said as JSON.

-- Neovim 0.7, which Debian 12 has, lacks this shorthand, and reads vim.filetype only on request.
vim.g.do_filetype_lua = 1
vim.lsp.start = vim.lsp.start or function(config)
  vim.lsp.buf_attach_client(0, vim.lsp.start_client(config))
end

function Observe()
  local function codes()
    return vim.tbl_map(function(each) return { each.code, each.lnum, each.col } end, vim.diagnostic.get(0))
  end
  vim.wait(60000, function() return #codes() > 0 end)
  local found = codes()

  local line = vim.fn.getline(2)
  vim.api.nvim_win_set_cursor(0, { 2, (line:find("Sped")) })
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/completion", params, 60000))
  local chosen = vim.tbl_filter(function(item) return item.label == "Speed" end, answer.result)[1]
  vim.lsp.util.apply_text_edits({ chosen.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
  vim.wait(60000, function() return #codes() == 0 end)
  io.stdout:write(vim.json.encode({ found = found, line = vim.fn.getline(2), left = #codes() }))
end
