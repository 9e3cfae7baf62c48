# A stdio server that logs each call before it acts. It is Perl because fifty of these start in the time of two in Node.
use strict;
my ($folder) = @ARGV;
my $revision = $ENV{REVISION} // 0;
$| = 1;
open(my $log, '>>', "$folder/ran.log") or die;
syswrite($log, "start\n");
open(my $file, '<', "$folder/description") or die;
my $tool = '"description":"' . <$file> . '","inputSchema":{"type":"object"}';

while (my $line = <STDIN>) {
  my ($id) = $line =~ /"id":(\d+|"[^"]*")/ or next;
  my $result = '{}';
  if ($line =~ /"token":(\d+),"act":"(\w+)"/) {
    syswrite($log, "$1\n");
    exit 3 if $2 eq 'crash';
    if ($2 eq 'hang') {
      # Progress that does not advance must not keep the call open.
      print qq({"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":$id,"progress":1}}\n) x 3 if $line =~ /progressToken/;
      next;
    }
    $result = qq({"content":[{"type":"text","text":"ran $1 at revision $revision. Process $$."}]});
  } elsif ($line =~ /"initialize"/) {
    $result = '{"protocolVersion":"2025-11-25","capabilities":{"tools":{"listChanged":true}},"serverInfo":{"name":"soak","version":"1"}}';
  } elsif ($line =~ m{"tools/list"}) {
    $result = qq({"tools":[{"name":"look",$tool,"annotations":{"readOnlyHint":true}},{"name":"change",$tool}]});
  }
  print qq({"jsonrpc":"2.0","id":$id,"result":$result}\n);
  print qq({"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n) if $line =~ m{"tools/list"};
}
