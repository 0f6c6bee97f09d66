-- wrk's script. Its arguments are the kind of request, the folder of the files, and the run's number.
local function read(path)
  local lines = {}
  for line in io.lines(path) do lines[#lines + 1] = line end
  return lines
end

function init(args)
  local kind, dir, run = args[1], args[2], tonumber(args[3])
  if kind == "" then return end -- the baseline repeats one request, which is cheapest for wrk
  local lines, words, n = read(dir .. "/" .. kind), read(dir .. "/words"), 0
  local tail = wrk.format("GET", "/"):sub(#"GET /" + 1)
  math.randomseed(run)
  if kind == "publish" then
    request = function()
      n = n + 1
      return wrk.format("POST", "/skills", nil, (lines[n % #lines + 1]:gsub("@@N@@", "s" .. run .. "." .. n, 1)))
    end
  elseif kind == "search" then
    -- Each pass over the sentences adds another word, and each run starts at another.
    request = function()
      n = n + 1
      local word = words[(run * 97 + math.floor(n / #lines)) % #words + 1]
      return "GET " .. lines[n * 7919 % #lines + 1] .. "+" .. word .. tail
    end
  else
    request = function() return "GET " .. lines[math.random(#lines)] .. tail end
  end
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format("rate=%f p99=%d errors=%d\n", summary.requests / summary.duration * 1e6, latency:percentile(99),
    e.connect + e.read + e.write + e.status + e.timeout))
end
