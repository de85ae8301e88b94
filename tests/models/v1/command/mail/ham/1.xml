<m k="2"><s>Re: lunch</s><b/> fine, see you</m>
