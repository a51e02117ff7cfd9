# Writes the calls that a run makes between the files under lib/, to the file that $TRACE names.
require "json"

lib = File.join(Dir.pwd, "lib/")
calls = {}
owner = Process.pid
TracePoint.new(:call) do |point|
  next unless point.path.start_with?(lib)

  site = caller_locations(2, 1).first
  next unless site&.path&.start_with?(lib)

  calls[[site.path, site.lineno, point.path, point.lineno, point.method_id]] = true
end.enable
at_exit { File.write(ENV.fetch("TRACE"), JSON.generate(calls.keys)) if Process.pid == owner }
