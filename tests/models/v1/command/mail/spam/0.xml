<m k="9"><s>WIN cash!</s> b cash now</m>
