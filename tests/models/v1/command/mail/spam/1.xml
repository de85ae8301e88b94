<m k="9"><s>cash prize</s><b/> click now</m>
