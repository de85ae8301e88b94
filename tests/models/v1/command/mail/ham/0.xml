<m k="1"><s>Hello Ann,</s><b/> b lunch at noon?</m>
